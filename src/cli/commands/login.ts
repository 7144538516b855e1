import type { Command } from 'commander';
import { addCommand, addPlainCommand } from '../command.js';
import type { JsonOption } from '../output.js';

// The OIDC library is loaded only by the commands that use it, which keeps the others quick.
export function addLoginCommands(program: Command): void {
  addCommand(program, 'login', "Sign in to the server with your company's login", ['drover login'])
    .description(
      "Signs you in with your company's login: it prints an address and a code, which you confirm in a browser on any device. Later commands use and renew that sign-in, and send it only to this DROVER_URL. The server needs oidc.clientId, and https unless it is on loopback.",
    )
    .action(async (options: JsonOption) => (await import('../run/login.js')).logIn(options));
  addPlainCommand(program, 'logout', 'Forget your sign-in to the server', ['drover logout'])
    .description('Forgets your sign-in to this DROVER_URL, and revokes its refresh token where the issuer offers that.')
    .action(async () => (await import('../run/login.js')).logOut());
}
