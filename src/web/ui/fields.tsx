import { type InputHTMLAttributes, type ReactNode, useId } from 'react';

interface FieldProps {
  label: string;
  hint?: string;
  value: string;
  onChange: (value: string) => void;
}

interface ControlProps {
  id: string;
  'aria-describedby': string | undefined;
  value: string;
  onChange: (event: { target: { value: string } }) => void;
}

function Field({
  label,
  hint,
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
        'aria-describedby': hint && `${id}-hint`,
        value,
        onChange: ({ target }) => onChange(target.value),
      })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

type InputProps = Omit<InputHTMLAttributes<HTMLInputElement>, keyof FieldProps>;

export function TextField({ label, hint, value, onChange, ...input }: FieldProps & InputProps): ReactNode {
  return (
    <Field
      {...{ label, hint, value, onChange }}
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
  onChange: (checked: boolean) => void;
}

export function Check({ label, checked, onChange }: CheckProps): ReactNode {
  return (
    <label className="check">
      <input type="checkbox" checked={checked} onChange={({ target }) => onChange(target.checked)} />
      <span>{label}</span>
    </label>
  );
}
