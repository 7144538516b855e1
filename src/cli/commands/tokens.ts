import type { Command } from 'commander';

export function addTokenCommands(_program: Command): void {}
