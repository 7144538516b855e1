import type { Database } from '../platform/database/database.js';
import type { Reading, ReadingStore } from './reading.js';

export class PostgresReadings implements ReadingStore {
  constructor(private readonly prisma: Database['prisma']) {}

  async load(connection: string): Promise<Reading[]> {
    const rows = await this.prisma.$queryRaw<{ reading: Reading }[]>`
      SELECT reading FROM public.fleet_readings WHERE connection = ${connection}`;
    return rows.map(({ reading }) => reading);
  }

  /** One statement for any number, in one order, so that processes saving together cannot deadlock. */
  async save(readings: Reading[]): Promise<void> {
    await this.prisma.$executeRaw`
      INSERT INTO public.fleet_readings (connection, cluster, reading)
      SELECT value->'listed'->>'connection', value->'listed'->>'id', value
      FROM json_array_elements(${JSON.stringify(readings)}::json) ORDER BY 1, 2
      ON CONFLICT (connection, cluster) DO UPDATE SET reading = excluded.reading`;
  }

  async keepOnly(connection: string, ids: string[]): Promise<void> {
    await this.prisma.$executeRaw`
      DELETE FROM public.fleet_readings WHERE connection = ${connection} AND cluster <> ALL (${ids}::text[])`;
  }
}
