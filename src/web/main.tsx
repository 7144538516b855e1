import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { BrowserRouter } from 'react-router';
import { logInFromAddress } from './api/login.js';
import { restoreLogin } from './api/token.js';
import { App } from './app.js';

restoreLogin();
addEventListener('hashchange', () => void logInFromAddress());
// The router must start at the address that was asked for, not at the one to which the issuer answers.
await logInFromAddress();

createRoot(document.getElementById('root') as HTMLElement).render(
  <StrictMode>
    <BrowserRouter>
      <App />
    </BrowserRouter>
  </StrictMode>,
);
