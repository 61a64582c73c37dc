import nodeModule = require('node:module');
import path = require('node:path');
import url = require('node:url');

// How the hook reads its own stack.

interface Frame {
  file: string;
  line: number;
  column?: number;
}

function callSites(depth = 60): NodeJS.CallSite[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Error.stackTraceLimit = depth;
  Error.prepareStackTrace = (_error, sites) => sites;
  const sites = new Error().stack as unknown as NodeJS.CallSite[];
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  // Inside the server's own prepareStackTrace, V8 does not call ours, and gives a text.
  return Array.isArray(sites) ? sites : [];
}

/** A loader such as tsx keeps its source maps in memory, so only this process can apply them. */
function frameAt(name: string | null | undefined, line: number, column: number, isMapped = false): Frame[] {
  if (!name || name === __filename || !(name.startsWith('file:') || path.isAbsolute(name))) return [];
  const mapped = nodeModule.findSourceMap(name)?.findEntry(line - 1, column - 1);
  const place =
    !isMapped && mapped && 'originalSource' in mapped
      ? { file: mapped.originalSource, line: mapped.originalLine + 1 }
      : { file: name, line, column };
  return [{ ...place, file: place.file.startsWith('file:') ? url.fileURLToPath(place.file) : place.file }];
}

function framesOf(sites: NodeJS.CallSite[]): Frame[] {
  return sites.flatMap((site) => frameAt(site.getFileName(), site.getLineNumber() ?? 1, site.getColumnNumber() ?? 1));
}

/** The line that called into the hook, unless that is Node's own. */
function callerOutsideNode(): Frame | undefined {
  const caller = callSites(10).find((site) => site.getFileName() && site.getFileName() !== __filename);
  return caller && framesOf([caller])[0];
}

export = { callerOutsideNode, callSites, frameAt, framesOf };
