import type { Command } from 'commander';

export function addCalendarCommands(_program: Command): void {}
