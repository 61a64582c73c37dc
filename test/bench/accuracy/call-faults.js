// Faults that only a tool call meets. The stand-in for the server's service refuses every key, or is not there.

const isKey = (name) => /KEY|TOKEN|PASSWORD|SECRET/.test(name);
const namesWhere = ({ env = {} }, fits) => Object.keys(env).filter((name) => fits(name, env[name]));

/** `names` are the fields at fault. A fault counts only for a server with a call that reaches its service. */
export const CALL_FAULTS = {
  'refused-key': (server) => ({ detail: 'HTTP 401', change: { service: 'refuses' }, names: namesWhere(server, isKey) }),
  'service-down': (server) => ({
    detail: 'nothing listens',
    change: { service: 'down' },
    names: namesWhere(server, (_, value) => value.includes(':8080')),
  }),
};
