// Requests that a page makes by itself. The server answers 401 to them, and never the login page.

export class Refused extends Error {
  constructor(status) {
    super(`The server answered ${status}.`);
    this.status = status;
  }
}

export async function request(url, options) {
  const headers = { "Deskhand-Live": "1" };
  const response = await fetch(url, { headers, signal: AbortSignal.timeout(15000), ...options });
  if (!response.ok) throw new Refused(response.status);
  return response;
}

export async function load(url) {
  return new DOMParser().parseFromString(await (await request(url)).text(), "text/html");
}
