import { keepSecret } from '../../platform/secrets.js';
import { endpointSetting, type Env, variable } from '../../platform/settings.js';

export interface IbmConnection {
  name: string;
  apiKey: string;
  apiUrl: string;
  iamUrl: string;
  readOnly: boolean;
}

/** The connection `ibm`, from the variables that IBM's own tools read. */
export function ibmConnectionFromEnv(env: Env): IbmConnection | undefined {
  const apiKey = keepSecret(variable(env, 'IBMCLOUD_API_KEY') ?? variable(env, 'IC_API_KEY'));
  if (!apiKey) return undefined;
  const endpoint = (name: string, standard: string): string => endpointSetting(name, variable(env, name) ?? standard);
  return {
    name: 'ibm',
    apiKey,
    apiUrl: endpoint('IBMCLOUD_CS_API_ENDPOINT', 'https://containers.cloud.ibm.com/global'),
    iamUrl: endpoint('IBMCLOUD_IAM_API_ENDPOINT', 'https://iam.cloud.ibm.com'),
    readOnly: false,
  };
}
