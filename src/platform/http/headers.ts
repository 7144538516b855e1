import type { RequestHandler } from 'express';

/** No cache keeps these answers, and no browser takes users' text in them for a page. */
export const privateAnswers: RequestHandler = (_request, response, next) => {
  response.set({ 'Cache-Control': 'no-store', 'X-Content-Type-Options': 'nosniff' });
  next();
};
