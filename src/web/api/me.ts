import { createContext, use } from 'react';
import { hasRole, type Role } from '../../contract/caller.js';
import type { Me } from '../../contract/token.js';

export const MeContext = createContext<Me>({ type: 'token', name: '', role: 'viewer', clusters: null });

export const useMe = (): Me => use(MeContext);
export const useMay = (role: Role): boolean => hasRole(useMe(), role);
