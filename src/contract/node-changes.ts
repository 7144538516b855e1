import { z } from 'zod';
import { fields } from './fields.js';

export const kubeletArgsChange = fields({ type: z.literal('kubelet-args') });
export const nodeMetadataChange = fields({ type: z.literal('node-metadata') });
