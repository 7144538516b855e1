/** The CLI and the console show only the start of an id, which the API takes in place of the whole. */
export const shortId = (id: string): string => id.slice(0, 8);
