import { type InputHTMLAttributes, type ReactNode, useId } from 'react';

interface FieldProps {
  label: string;
  hint?: string;
  /** Says why the value was refused. */
  fault?: string;
  value: string;
  onChange: (value: string) => void;
}

interface ControlProps {
  id: string;
  'aria-describedby': string | undefined;
  'aria-invalid': boolean;
  value: string;
  onChange: (event: { target: { value: string } }) => void;
}

export const Fault = ({ id, text }: { id?: string; text?: string }): ReactNode =>
  text && (
    <small id={id} className="fault" role="alert">
      {text}
    </small>
  );

function Field({
  label,
  hint,
  fault,
  value,
  onChange,
  control,
}: FieldProps & { control: (props: ControlProps) => ReactNode }): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {control({
        id,
        'aria-describedby': fault ? `${id}-fault` : hint && `${id}-hint`,
        'aria-invalid': Boolean(fault),
        value,
        onChange: ({ target }) => onChange(target.value),
      })}
      <Fault id={`${id}-fault`} text={fault} />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

type InputProps = Omit<InputHTMLAttributes<HTMLInputElement>, keyof FieldProps>;

export function TextField({ label, hint, fault, value, onChange, ...input }: FieldProps & InputProps): ReactNode {
  return (
    <Field
      {...{ label, hint, fault, value, onChange }}
      control={(props) => <input autoComplete="off" {...input} {...props} />}
    />
  );
}

export function LinesField({ placeholder, ...field }: FieldProps & { placeholder: string }): ReactNode {
  return (
    <Field
      {...field}
      control={(props) => <textarea rows={2} spellCheck={false} placeholder={placeholder} {...props} />}
    />
  );
}

export function SelectField({
  options,
  required,
  ...field
}: FieldProps & { options: [value: string, label: string][]; required?: boolean }): ReactNode {
  const control = (props: ControlProps): ReactNode => (
    <select required={required} {...props}>
      {options.map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
  return <Field {...field} control={control} />;
}

interface CheckProps {
  label: ReactNode;
  checked: boolean;
  invalid?: boolean;
  onChange: (checked: boolean) => void;
}

export function Check({ label, checked, invalid, onChange }: CheckProps): ReactNode {
  return (
    <label className="check">
      <input
        type="checkbox"
        checked={checked}
        aria-invalid={invalid}
        onChange={({ target }) => onChange(target.checked)}
      />
      <span>{label}</span>
    </label>
  );
}
