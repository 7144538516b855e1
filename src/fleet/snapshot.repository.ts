import { Injectable } from '@nestjs/common';
import { Database } from '../platform/database/database.js';
import type { Snapshot } from './snapshot.js';

/** Keeps the snapshots across restarts. They are a cache, so losing them costs only requests. */
@Injectable()
export class SnapshotRepository {
  constructor(private readonly database: Database) {}

  async load(connection: string): Promise<Snapshot[]> {
    const rows = await this.database.prisma.$queryRaw<{ reading: Snapshot }[]>`
      SELECT reading FROM public.fleet_readings WHERE connection = ${connection}`;
    return rows.map(({ reading }) => reading);
  }

  /** One statement for any number, in one order, so that processes saving together cannot deadlock. */
  async save(readings: Snapshot[]): Promise<void> {
    await this.database.prisma.$executeRaw`
      INSERT INTO public.fleet_readings (connection, cluster, reading)
      SELECT value->'listed'->>'connection', value->'listed'->>'id', value
      FROM json_array_elements(${JSON.stringify(readings)}::json) ORDER BY 1, 2
      ON CONFLICT (connection, cluster) DO UPDATE SET reading = excluded.reading`;
  }

  async keepOnly(connection: string, ids: string[]): Promise<void> {
    await this.database.prisma.$executeRaw`
      DELETE FROM public.fleet_readings WHERE connection = ${connection} AND cluster <> ALL (${ids}::text[])`;
  }
}
