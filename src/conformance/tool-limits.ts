import type { ToolLimitCode } from '../model/events.js';
import { isObject, type JsonObject } from '../wire/message.js';
import { whyInvalid } from './json-schema.js';
import { whyNotMirrored } from './mirrored-headers.js';
import { TS2 } from './objection.js';
import { subschemas } from './subschemas.js';

export interface ListedTool {
  name: string;
  inputSchema: JsonObject;
  /** How many tools came before this one, on any page, and whether one of them has the same name. */
  index: number;
  isRepeat: boolean;
  server: string;
  isDeclared: boolean;
  isOverHttp: boolean;
}

/** A tool list that every SDK accepts, and that a host or its model's API does not. */
interface ToolLimit {
  code: ToolLimitCode;
  meaning: string;
  remedy: string;
  /** The fault is in a tool's own schema, so each such tool gets a finding of its own. */
  isInSchema?: boolean;
  /** The problem, and who fails. A host that quietly rewrites the tool is not among them. */
  find(tool: ListedTool): [problem: string, ...fails: string[]] | false;
}

export const TOOL_LIMITS: ToolLimit[] = [
  {
    // openai/openai-python, types/shared_params/function_definition.py. Claude's API docs, "Define tools".
    code: 'tool-name-characters',
    meaning:
      "A tool's name has a character that the Claude and OpenAI APIs refuse. VS Code, Codex and Gemini CLI rename such a tool.",
    remedy: 'Use only letters, digits, _ and - in its name.',
    find: ({ name }) =>
      !/^[\w-]+$/.test(name) && [
        `the tool name "${name}" has more than letters, digits, _ and -`,
        'claude-api',
        'openai-api',
      ],
  },
  {
    // The same two sources. Cursor's limit is reported in awslabs/mcp#1283.
    code: 'tool-name-length',
    meaning: "A tool's name is too long for some models, once the host has put the server's name before it.",
    remedy: "Shorten the tool's name, or the server's name in the config, to under 60 characters together.",
    find: ({ name, server }) =>
      name.length + server.length >= 60 && [
        `the tool name ${name} has ${name.length} characters, and hosts add the server's name`,
        'cursor',
        ...(name.length > 64 ? ['openai-api'] : []),
        ...(name.length > 128 ? ['claude-api', 'gemini-api'] : []),
      ],
  },
  {
    // openai/codex, codex-mcp/src/tools.rs, drops the second. Claude's refusal is reported in cloudwego/eino#632.
    code: 'tool-name-repeated',
    meaning: 'Two tools have one name, so a host drops one or its model refuses the request.',
    remedy: 'Give each tool a name of its own.',
    find: ({ name, isRepeat }) => isRepeat && [`two tools have the name ${name}`, 'claude-api'],
  },
  {
    // anthropics/claude-code#34771, which a maintainer reproduced.
    code: 'parameter-name',
    isInSchema: true,
    meaning: "A parameter's name is one that the Claude API refuses.",
    remedy: 'Use at most 64 letters, digits, _, . and - in its name.',
    find({ name, inputSchema: { properties } }) {
      const bad = Object.keys(isObject(properties) ? properties : {}).find((key) => !/^[\w.-]{1,64}$/.test(key));
      return bad !== undefined && [`the tool ${name} has a parameter named "${bad}"`, 'claude-api', 'claude-code'];
    },
  },
  {
    // Claude Code's docs, "MCP". microsoft/vscode-copilot-chat, toolSchemaNormalizer.ts.
    code: 'top-level-choice',
    isInSchema: true,
    meaning:
      'An inputSchema has a choice at its top, which the Claude API refuses. Claude Code flattens it, and VS Code deletes it.',
    remedy: 'Move the choice into a property, or check it in the tool.',
    find({ name, inputSchema }) {
      const keyword = ['oneOf', 'anyOf', 'allOf'].find((key) => key in inputSchema);
      return keyword !== undefined && [`the inputSchema of ${name} has ${keyword} at its top`, 'claude-api'];
    },
  },
  {
    // microsoft/vscode-copilot-chat, toolSchemaNormalizer.ts.
    code: 'array-without-items',
    isInSchema: true,
    meaning: 'A parameter is an array with no "items", on which VS Code fails the whole chat request.',
    remedy: 'Give the array "items", even if only {}.',
    find({ name, inputSchema }) {
      const [path] =
        subschemas(inputSchema).find(([, { type, items }]) => type === 'array' && items === undefined) ?? [];
      return path !== undefined && [`inputSchema${path} of the tool ${name} is an array with no "items"`, 'vscode'];
    },
  },
  {
    // microsoft/vscode, contrib/mcp/common/mcpServer.ts.
    code: 'invalid-input-schema',
    isInSchema: true,
    meaning: 'An inputSchema is not valid JSON Schema, so VS Code leaves the tool out.',
    remedy: 'Correct that keyword.',
    find({ name, inputSchema }) {
      const problem = whyInvalid(inputSchema, 'draft-07');
      return problem !== undefined && [`in the tool ${name}, inputSchema${problem}`, 'vscode'];
    },
  },
  {
    // The specification of 2026-07-28, "Streamable HTTP".
    code: 'bad-mirrored-header',
    isInSchema: true,
    meaning:
      "A tool's x-mcp-header mark is not valid, so a client of the later protocol leaves the tool out over HTTP.",
    remedy: 'Give each mark a header name of its own, and put it only on a string, integer or boolean property.',
    find({ name, inputSchema, isOverHttp }) {
      const problem = isOverHttp ? whyNotMirrored(inputSchema) : undefined;
      return problem !== undefined && [`in the tool ${name}, ${problem}`, TS2];
    },
  },
  {
    // Windsurf's docs, "Cascade MCP". googleapis/python-genai, types.py.
    code: 'too-many-tools',
    meaning: 'The server has more tools than some hosts take: 100 in Windsurf, and 512 in the Gemini API.',
    remedy: 'Switch tools off in the host, or start the server with fewer.',
    find: ({ index }) =>
      index === 100
        ? ['it lists more than 100 tools', 'windsurf']
        : index === 512 && ['it lists more than 512 tools', 'gemini-api', 'gemini'],
  },
  {
    // microsoft/vscode, mcpServer.ts. google-gemini/gemini-cli, tools/mcp-client.ts.
    code: 'tools-not-declared',
    meaning: 'The server has tools and does not declare them in its handshake, so some hosts never ask for them.',
    remedy: 'Put "tools": {} into its capabilities.',
    find: ({ index, isDeclared }) =>
      index === 0 && !isDeclared && ['it has tools, and its capabilities lack "tools"', 'vscode', 'gemini'],
  },
];
