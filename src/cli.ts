#!/usr/bin/env node
import { readProxyFlags } from './proxy/options.js';

const words = process.argv.slice(2);
const split = words.indexOf('--');
const own = split === -1 ? words : words.slice(0, split);
const server = split === -1 ? undefined : words.slice(split + 1);
const proxyOptions = server?.length ? readProxyFlags(own) : undefined;

// A client is waiting, so a well-formed proxy call starts its server before anything else is loaded.
if (server && proxyOptions) void import('./cli/commands/proxy.js').then(({ proxy }) => proxy(server, proxyOptions));
else void import('./cli/main.js').then(({ main }) => main(own, server));
