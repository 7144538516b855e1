import type { Command } from 'commander';

export function addRebuildCommands(_program: Command): void {}
