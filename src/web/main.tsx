import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { BrowserRouter } from 'react-router';
import { takeTokenFromLink } from './api/token.js';
import { App } from './app.js';

takeTokenFromLink();
addEventListener('hashchange', takeTokenFromLink);

createRoot(document.getElementById('root') as HTMLElement).render(
  <StrictMode>
    <BrowserRouter>
      <App />
    </BrowserRouter>
  </StrictMode>,
);
