import { McpServer } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { ownVersion } from '../../platform/installation.js';
import { addReadingTools } from '../serve/reading-tools.js';
import { addStartingTools } from '../serve/starting-tools.js';

const INSTRUCTIONS =
  'Diagnoses MCP servers that fail with "Connection closed", a timeout or a parse error. ' +
  'Start with status. Then check_server gives the cause, the line and the fix. It changes no file.';

/** `allowed` names the project's entries that the user lets this MCP server start. */
export async function serve(allowed: string[]): Promise<void> {
  const server = new McpServer({ name: 'mcp-doctor', version: ownVersion() }, { instructions: INSTRUCTIONS });
  addReadingTools(server);
  addStartingTools(server, allowed);
  // Closing cancels the checks that are running, which ends their servers.
  process.stdin.on('end', () => setImmediate(() => void server.close()));
  await server.connect(new StdioServerTransport());
}
