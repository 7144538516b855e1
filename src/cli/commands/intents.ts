import type { Command } from 'commander';
import { ABOUT_CLUSTER, addCommand, formatOption } from '../command.js';
import type { FormatOption } from '../output.js';
import type { UpgradeFlags } from '../run/upgrade.js';
import type { FileOptions } from '../run/file.js';
import type { WaitOption } from '../watch.js';

const ABOUT_WAIT = 'follow the work until it ends or halts';

const withFiles = (command: Command): Command =>
  command
    .requiredOption(
      '-f, --file <path...>',
      'YAML or JSON files, or "-" for standard input. A directory stands for every .yaml, .yml and .json file below it that is not hidden, in the order of their names',
    )
    .option('--set <name>', 'mark the windows, freezes and schedules in the files as belonging to this set')
    .option(
      '--prune',
      'delete the windows, freezes and schedules of the --set that the files no longer hold, so give it all the files of the set',
    )
    .option(
      '--strict',
      'block the plan if a blocker leaves a cluster out of a new campaign or of a schedule. A cluster to which the change does not apply does not count',
    );

// The schemas and the YAML parser are loaded only by the commands that read a file, which keeps the others quick.
export function addIntentCommands(program: Command): void {
  addCommand(program, 'upgrade', 'Plan an upgrade of one cluster, ask, and start it', [
    'drover upgrade prod-eu --kube-version 1.35 --dry-run',
    'drover upgrade prod-eu --patch --pool edge --window weekend --ticket CHG-1234',
    'drover upgrade dc1 --image /dc1/vm/ubuntu-24.04 --yes --wait',
    'drover upgrade dc1 --kubelet-arg max-pods=150 --kubelet-arg v=2',
    'drover upgrade prod-eu --older-than 30d',
    'drover upgrade prod-eu --kube-version 1.35 --image UBUNTU_24_64',
  ])
    .description(
      'Shows the plan for one cluster, asks, and starts the upgrade. Give at least one change; several are made in one roll. Name the cluster before the options that take several values.',
    )
    .argument('<cluster>', ABOUT_CLUSTER)
    .optionsGroup('The change (several make one roll):')
    .option(
      '--kube-version <version>',
      'the control plane, then the nodes, run this version: a minor such as 1.35, "latest", or "latest-N" for N minors below it',
    )
    .option('--patch', 'every node gets the newest patch of its minor')
    .option('--image <image>', 'every node is built from this VM template, AMI or IBM operating system')
    .option(
      '--kubelet-arg <name=value...>',
      'every kubelet runs with these flags. A value is never split at its commas',
    )
    .option('--older-than <duration>', 'the nodes of this age or more, such as 30d, are built anew')
    .option('--node <name...>', 'these nodes are built anew')
    .optionsGroup('Options:')
    .option('--pool <name...>', 'change only these pools (default: every pool)')
    .option(
      '--max-unavailable <count|percent>',
      'how many nodes may be out of service at once: a count, or a percentage of the pool such as 10% (default: 1)',
    )
    .option(
      '--max-surge <count>',
      'how many spare workers to add to each zone while a pool rolls, on IKS and ROKS on VPC (default: 0)',
    )
    .option('--window <name>', 'take nodes out of service only while this window is open')
    .option('--ticket <ticket>', 'your change ticket, for the record')
    .option('--reason <text>', 'why, for the record')
    .option(
      '--accept <code...>',
      "take responsibility for the plan's blockers with these codes, where they stand for a risk",
    )
    .option('--supersedes <id>', 'abort this upgrade between two steps, and take its place')
    .option('--dry-run', 'show the plan, and start nothing')
    .option('-y, --yes', 'do not ask. Without a terminal and without this, it starts nothing and exits with 2')
    .option('--wait', ABOUT_WAIT)
    .action(async (cluster: string, flags: UpgradeFlags) =>
      (await import('../run/upgrade.js')).runUpgrade(cluster, flags),
    );
  const plan = addCommand(program, 'plan', 'Show what applying files would do, and change nothing', [
    'drover plan -f upgrade.yaml',
    'drover plan -f fleet/ --set fleet --prune --strict --format markdown > comment.md',
    'drover plan -f - --json < upgrade.json',
  ]).description(
    'Shows whether each document is new, changed, unchanged or to be deleted, with the steps, findings and forecast of the work. It changes nothing, and exits with 2 if a document is refused or blocked.',
  );
  withFiles(plan)
    .addOption(formatOption('how to print the plan; markdown suits a pull-request comment (default: text)'))
    .action(async (options: FileOptions & FormatOption) => (await import('../run/file.js')).planFiles(options));
  const apply = addCommand(program, 'apply', 'Check all the files, then submit their documents', [
    'drover apply -f windows.yaml -f upgrade.yaml --wait',
    'drover apply -f fleet/ --set fleet --prune --strict',
  ]).description(
    'Applies the documents without asking, or none of them if one is refused or blocked, or needs a higher role. It saves windows, freezes and schedules, prunes, and then submits upgrades and campaigns in the order of the files. If the server fails part-way, it lists what it had applied.',
  );
  withFiles(apply)
    .option('--wait', ABOUT_WAIT)
    .action(async (options: FileOptions & WaitOption) => (await import('../run/file.js')).applyFiles(options));
}
