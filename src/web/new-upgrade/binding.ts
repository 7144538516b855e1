import type { Cluster } from '../../contract/cluster.js';
import type { Faults } from './faults.js';
import type { FormValues, TextName } from './form-values.js';

/** Each group of the form's fields is given these. */
export interface FieldsProps {
  cluster: Cluster;
  values: FormValues;
  faults: Faults;
  edit: (change: Partial<FormValues>) => void;
}

/** Returns the props that tie a field to one of the form's values. */
type Bind = (name: TextName) => { value: string; fault?: string; onChange: (value: string) => void };

export const bindTo =
  ({ values, faults, edit }: FieldsProps): Bind =>
  (name) => ({ value: values[name], fault: faults[name], onChange: (value) => edit({ [name]: value }) });
