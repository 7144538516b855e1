import type { Command } from 'commander';
import { addCommand, addPlainCommand } from '../command.js';
import type { JsonOption } from '../output.js';

// The OIDC library is loaded only by the commands that use it, which keeps the others quick.
export function addLoginCommands(program: Command): void {
  addCommand(program, 'login', "Sign in to the server with your company's login", ['drover login']).action(
    async (options: JsonOption) => (await import('../run/login.js')).logIn(options),
  );
  addPlainCommand(program, 'logout', 'Forget your sign-in to the server', ['drover logout']).action(async () =>
    (await import('../run/login.js')).logOut(),
  );
}
