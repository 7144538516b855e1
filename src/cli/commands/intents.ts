import type { Command } from 'commander';
import { addCommand, formatOption } from '../command.js';
import type { FormatOption } from '../output.js';
import type { UpgradeFlags } from '../run/upgrade.js';
import type { FileOptions } from '../run/file.js';
import type { WaitOption } from '../watch.js';

const ABOUT_WAIT = 'follow the work until it ends or halts';

const withFiles = (command: Command): Command =>
  command
    .requiredOption('-f, --file <path...>', 'YAML or JSON files, or directories of them; - reads standard input')
    .option('--set <name>', "mark the windows, freezes and schedules as this set's")
    .option('--prune', 'with --set: delete those of the set that the files no longer hold')
    .option('--strict', 'refuse a campaign or a schedule if a blocker leaves a cluster out');

// The schemas and the YAML parser are loaded only by the commands that read a file, which keeps the others quick.
export function addIntentCommands(program: Command): void {
  addCommand(program, 'upgrade <cluster>', 'Plan an upgrade of one cluster, ask, and start it', [
    'drover upgrade prod-eu --kube-version 1.35 --dry-run',
    'drover upgrade prod-eu --patch --pool edge --window weekend --ticket CHG-1234',
    'drover upgrade dc1 --image /dc1/vm/ubuntu-24.04 --yes --wait',
    'drover upgrade dc1 --kubelet-arg max-pods=150 --kubelet-arg v=2',
    'drover upgrade prod-eu --older-than 30d',
    'drover upgrade prod-eu --kube-version 1.35 --image UBUNTU_24_64',
  ])
    .optionsGroup('The change (several make one roll):')
    .option('--kube-version <version>', 'the control plane, then the nodes, run this version: 1.35, latest or latest-N')
    .option('--patch', 'every node has the newest patch of its minor')
    .option('--image <image>', 'every node is built from this image')
    .option('--kubelet-arg <name=value...>', 'every kubelet runs with these flags')
    .option('--older-than <duration>', 'the nodes of this age or more are built anew')
    .option('--node <name...>', 'these nodes are built anew')
    .optionsGroup('Options:')
    .option('--pool <name...>', 'only these pools (default: all)')
    .option('--max-unavailable <count|percent>', 'nodes out at once, such as 3 or 10% of the pool (default: 1)')
    .option('--max-surge <count>', 'IKS and ROKS on VPC: spare workers in each zone (default: 0)')
    .option('--window <name>', 'start nodes only inside this window')
    .option('--ticket <ticket>', 'the change ticket')
    .option('--reason <text>', 'why, for the record')
    .option('--accept <code...>', 'take responsibility for these risks')
    .option('--supersedes <id>', 'take the place of this upgrade')
    .option('--dry-run', 'only show the plan')
    .option('-y, --yes', 'do not ask; needed without a terminal')
    .option('--wait', ABOUT_WAIT)
    .action(async (cluster: string, flags: UpgradeFlags) =>
      (await import('../run/upgrade.js')).runUpgrade(cluster, flags),
    );
  const plan = addCommand(program, 'plan', 'Show what applying files would do, and change nothing', [
    'drover plan -f upgrade.yaml',
    'drover plan -f fleet/ --set fleet --prune --strict --format markdown > comment.md',
    'drover plan -f - --json < upgrade.json',
  ]);
  withFiles(plan)
    .addOption(formatOption('markdown gives a pull-request comment'))
    .action(async (options: FileOptions & FormatOption) => (await import('../run/file.js')).planFiles(options));
  const apply = addCommand(program, 'apply', 'Check all the files, then submit their documents', [
    'drover apply -f windows.yaml -f upgrade.yaml --wait',
    'drover apply -f fleet/ --set fleet --prune --strict',
  ]);
  withFiles(apply)
    .option('--wait', ABOUT_WAIT)
    .action(async (options: FileOptions & WaitOption) => (await import('../run/file.js')).applyFiles(options));
}
