// These codecs type the fields of a step's notes, which are stored as strings. An empty string clears a note.
import { z } from 'zod';

export const textNote = z.string().optional();

export const flagNote = z
  .codec(z.string(), z.boolean(), { decode: (text) => text === 'yes', encode: (flag) => (flag ? 'yes' : '') })
  .optional();

export const numberNote = z
  .codec(z.string(), z.number().nullable(), {
    decode: (text) => (text === '' ? null : Number(text)),
    encode: (value) => (value === null ? '' : String(value)),
  })
  .optional();

export const listNote = (separator: string): z.ZodOptional<z.ZodType<string[], string>> =>
  z
    .codec(z.string(), z.array(z.string()), {
      decode: (text) => (text === '' ? [] : text.split(separator)),
      encode: (items) => items.join(separator),
    })
    .optional();
