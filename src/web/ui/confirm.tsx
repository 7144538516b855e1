import { type ReactNode, useEffect, useId, useRef, useState } from 'react';
import type { Term } from '../../contract/terms.js';
import { useTask } from '../api/use-task.js';
import { TextField } from './fields.js';
import { ErrorNotice } from './notice.js';
import { Terms } from './terms.js';
import { sentence } from './words.js';

export interface ReviewProps {
  /** Gives what the command's body has to hold besides. Until it does, the command cannot be confirmed. */
  onVerdict: (body: object | undefined) => void;
}

export interface Command {
  label: string;
  question: string;
  consequence: string;
  terms?: Term[];
  /** The API's reason why this user may not give it. It is shown in place of the button. */
  refusal?: string;
  look?: 'primary' | 'danger';
  reason?: 'optional' | 'required';
  /** The user chooses among these where the API cannot tell which node is meant. */
  nodes?: { names: string[]; askAtOnce: boolean };
  /** Shows what has to be read before the command is confirmed. */
  review?: (props: ReviewProps) => ReactNode;
  run: (body: { reason?: string; node?: string }) => Promise<unknown>;
}

function Confirmation({ command, onClose }: { command: Command; onClose: () => void }): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  const [reason, setReason] = useState('');
  const [node, setNode] = useState('');
  const [reviewed, setReviewed] = useState<object>();
  const task = useTask();
  useEffect(() => dialog.current?.showModal(), []);
  const close = (): void => dialog.current?.close();
  const [asksForNode, setAsksForNode] = useState(command.nodes?.askAtOnce);
  if (!asksForNode && task.error?.problem?.code === 'NODE_REQUIRED') setAsksForNode(true);
  const required = command.reason === 'required';
  return (
    <dialog ref={dialog} onClose={onClose} aria-labelledby={id} aria-describedby={`${id}-consequence`}>
      <form
        className="stack"
        // An Enter that is held down would open the confirmation and then answer it.
        onKeyDown={(event) => event.key === 'Enter' && event.repeat && event.preventDefault()}
        onSubmit={(event) => {
          event.preventDefault();
          task.run(() =>
            command.run({ ...reviewed, reason: reason.trim() || undefined, node: node || undefined }).then(close),
          );
        }}
      >
        <h2 id={id}>{command.question}</h2>
        <p id={`${id}-consequence`}>{command.consequence}</p>
        {command.terms && <Terms terms={command.terms} />}
        {command.review?.({ onVerdict: setReviewed })}
        {asksForNode && (
          <>
            <TextField
              label="Node"
              hint="Choose one, or type the name of another that is out of service."
              value={node}
              onChange={setNode}
              list={`${id}-nodes`}
              required
            />
            <datalist id={`${id}-nodes`}>
              {command.nodes?.names.map((name, index) => (
                <option key={index} value={name} />
              ))}
            </datalist>
          </>
        )}
        {command.reason && (
          <TextField
            label={required ? 'Reason' : 'Reason (optional)'}
            hint="It is kept in the audit log, with your name."
            value={reason}
            onChange={setReason}
            required={required}
            maxLength={2000}
          />
        )}
        <ErrorNotice error={task.error} />
        <div className="row end">
          <button type="button" onClick={close}>
            Cancel
          </button>
          <button
            className={command.look === 'danger' ? 'danger solid' : 'primary'}
            disabled={command.review && !reviewed}
            aria-busy={task.busy}
          >
            {command.label}
          </button>
        </div>
      </form>
    </dialog>
  );
}

/** Shows a button for each command. The confirmation outlives its button, so that a refusal can still be read. */
export function Commands({ commands }: { commands: Command[] }): ReactNode {
  const [chosen, setChosen] = useState<Command>();
  const refusals = new Set(commands.flatMap(({ refusal }) => refusal ?? []));
  return (
    <>
      {refusals.size > 0 && <small className="refusal">{[...refusals].join(' ')}</small>}
      {commands
        .filter(({ refusal }) => !refusal)
        .map((command) => (
          <button key={command.label} className={command.look} onClick={() => setChosen(command)}>
            {command.label}
          </button>
        ))}
      {chosen && (
        <Confirmation
          command={commands.find(({ label }) => label === chosen.label) ?? chosen}
          onClose={() => setChosen(undefined)}
        />
      )}
    </>
  );
}

const LOOKS: Record<string, Command['look']> = {
  approve: 'primary',
  resume: 'primary',
  retry: 'primary',
  abort: 'danger',
};

/** Makes a command of one of the `actions` that the API offers for an upgrade or a campaign. */
export function commandOf(
  { name, consequence, refusal }: { name: string; consequence: string; refusal?: string },
  subject: string,
  run: Command['run'],
): Command {
  const label = sentence(name);
  return { label, question: `${label} ${subject}?`, consequence, refusal, look: LOOKS[name], reason: 'optional', run };
}
