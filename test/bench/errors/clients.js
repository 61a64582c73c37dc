// One line of code for each real client. URL is the service, KEY its credential and QUERY what it is asked.

const python = (code) => ({ runtime: 'python', code });
const node = (code) => ({ runtime: 'node', code });
const inLoop = (name, body) => python(`import asyncio, ${name}\nasync def main():\n    ${body}\nasyncio.run(main())`);

export const CLIENTS = {
  http: {
    urllib: python('import urllib.request; urllib.request.urlopen(URL)'),
    requests: python('import requests; requests.get(URL).raise_for_status()'),
    httpx: python('import httpx; httpx.get(URL).raise_for_status()'),
    aiohttp: inLoop('aiohttp', 'async with aiohttp.ClientSession(raise_for_status=True) as s: await s.get(URL)'),
    'openai for Python': python('import openai; openai.OpenAI(base_url=URL, api_key=KEY, max_retries=0).models.list()'),
    anthropic: python('import anthropic; anthropic.Anthropic(base_url=URL, api_key=KEY, max_retries=0).models.list()'),
    boto3: python(
      "import boto3, botocore.config as c; boto3.client('s3', endpoint_url=URL, aws_access_key_id='a', aws_secret_access_key=KEY, config=c.Config(retries={'max_attempts': 0})).list_buckets()",
    ),
    elasticsearch: python('import elasticsearch; elasticsearch.Elasticsearch(URL, max_retries=0).info()'),
    PyGithub: python('import github; github.Github(base_url=URL, retry=None).get_user().login'),
    'stripe for Python': python(
      "import stripe; stripe.StripeClient(KEY, base_addresses={'api': URL}, max_network_retries=0).v1.customers.list()",
    ),
    fetch: node("const r = await fetch(URL); if (!r.ok) throw new Error(r.status + ' ' + r.statusText)"),
    axios: node("await (await import('axios')).default.get(URL)"),
    got: node("await (await import('got')).default(URL, { retry: { limit: 0 } })"),
    'the AWS SDK for Node': node(
      "const s3 = await import('@aws-sdk/client-s3'); await new s3.S3({ endpoint: URL, region: 'a', maxAttempts: 1, credentials: { accessKeyId: 'a', secretAccessKey: KEY } }).listBuckets({})",
    ),
    'openai for Node': node(
      "await new (await import('openai')).default({ baseURL: URL, apiKey: KEY, maxRetries: 0 }).models.list()",
    ),
  },
  postgres: {
    psycopg2: python('import psycopg2; psycopg2.connect(URL, password=KEY).cursor().execute(QUERY)'),
    psycopg: python('import psycopg; psycopg.connect(URL, password=KEY).execute(QUERY)'),
    asyncpg: inLoop('asyncpg', 'await (await asyncpg.connect(URL, password=KEY)).execute(QUERY)'),
    SQLAlchemy: python(
      "import sqlalchemy as s; s.create_engine(URL, connect_args={'password': KEY}).connect().execute(s.text(QUERY))",
    ),
    pg: node(
      "const c = new (await import('pg')).default.Client(URL.replace('@', ':' + KEY + '@')); await c.connect(); await c.query(QUERY)",
    ),
  },
  redis: {
    'redis for Python': python('import redis; redis.from_url(URL, password=KEY).execute_command(*QUERY.split())'),
    'redis for Node': node(
      "const c = (await import('redis')).createClient({ url: URL, password: KEY, socket: { reconnectStrategy: false } }); await c.connect(); await c.sendCommand(QUERY.split(' '))",
    ),
  },
  other: {
    PyMySQL: python("import pymysql; pymysql.connect(host='127.0.0.1', port=1)"),
    mysql2: node("await (await import('mysql2/promise')).createConnection('mysql://127.0.0.1:1')"),
    pymongo: python(
      "import pymongo; pymongo.MongoClient('mongodb://127.0.0.1:1', serverSelectionTimeoutMS=200).server_info()",
    ),
    mongodb: node(
      "await (await import('mongodb')).MongoClient.connect('mongodb://127.0.0.1:1', { serverSelectionTimeoutMS: 200 })",
    ),
  },
};
