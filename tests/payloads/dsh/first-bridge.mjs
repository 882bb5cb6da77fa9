// a4agent's dsh plugin. It forwards events to `a4agent hook` and hands back the `result`; Python decides the rest.
// An exception or an unhandled rejection would take dsh down, so none may leave this file.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';

export const name = 'a4agent';

// dsh loads a project's .env into its own environment, so a hook gets only what it needs.
const PASSED_ON = new RegExp(
  '^(PATH|HOME|USERPROFILE|(LOCAL)?APPDATA|SYSTEMROOT|TEMP|TMPDIR|LANG|LC_.*|XDG_.*|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_.*'
    + '|(WAYLAND_)?DISPLAY|XAUTHORITY|DBUS_.*|WINDOWID|TERM_PROGRAM|__CFBundleIdentifier|TMUX.*|SSH_.*|WSL_.*|A4AGENT_TASK)$',
  'i',
);

export function apply(ctx, config) {
  const [program, ...hook] = config.command;
  const env = Object.fromEntries(Object.entries(process.env).filter(([key]) => PASSED_ON.test(key)));
  const headless = process.argv.some((word) => /^(--profile=)?headless$/.test(word));
  const busySubagents = new Map(); // a subagent's id -> its parent's
  const turns = new WeakMap(); // a session -> what its current turn has done
  const turnOf = (session) => turns.get(session) ?? turns.set(session, { calls: new Map() }).get(session);

  // Resolves to the hook's result, or to undefined whatever goes wrong. Aborting `signal` ends the hook.
  function forward(kind, session, fields, signal) {
    return new Promise((resolve, reject) => {
      const input = { sessionHeader: session.header, firstMessage: firstMessage(session), headless, ...fields };
      const options = { env, signal, stdio: ['pipe', 'pipe', 'ignore'], windowsHide: true };
      const child = spawn(program, [...hook, kind, ...config.args], options);
      let output = '';
      child.on('error', reject).on('close', () => resolve(output));
      child.stdout.setEncoding('utf8').on('data', (chunk) => (output += chunk)).on('error', reject);
      child.stdin.on('error', reject).end(JSON.stringify(input));
      if (!fields.request) for (const handle of [child, child.stdout]) handle.unref(); // dsh may exit meanwhile
    }).then((output) => JSON.parse(output).result).catch(() => undefined);
  }

  // Asks the hook and dsh's own UI at once. The first real answer wins, and the other side is withdrawn.
  async function race(kind, request, next, fields) {
    const { agent, signal: original, ...plain } = request;
    const decided = new AbortController();
    // The web UI closes its card when the signal that it finds on the request aborts.
    request.signal = original ? AbortSignal.any([original, decided.signal]) : decided.signal;
    const phone = forward(kind, agent.session, { request: plain, ...fields }, request.signal);
    const ui = Promise.resolve().then(next);
    try {
      return await Promise.race([
        phone.then((answer) => answer ?? ui),
        ui.then( // with no UI, dsh says so at once; that is no answer
          async (answer) => (answer === 'unavailable' ? ((await phone) ?? answer) : answer),
          async (error) => (error?.code === 'NO_PROVIDER' ? ((await phone) ?? ui) : ui),
        ),
      ]);
    } finally {
      decided.abort();
      request.signal = original;
    }
  }

  function observe(session, event) {
    const { type, data } = event;
    if (session.header.origin === 'subagent') {
      if (type === 'turn/start') busySubagents.set(session.id, session.header.parentSession);
      if (type === 'turn/end') busySubagents.delete(session.id);
    } else if (type === 'turn/start') {
      turns.delete(session);
      if (!headless) forward('prompt', session, { event });
    } else if (type === 'assistant/message' && data.message.content.some((block) => block.type === 'text')) {
      turnOf(session).lastMessage = data.message.content.filter((block) => block.type === 'text');
    } else if (type === 'turn/end') {
      const busy = [...busySubagents.values()].filter((parent) => parent === session.id).length;
      forward('stop', session, { event, lastMessage: turnOf(session).lastMessage, busySubagents: busy })
        .then((text) => text && followUp(session, text))
        .catch(() => {});
    }
  }

  function followUp(session, text) {
    const message = { id: randomUUID(), role: 'user', source: { kind: 'user' }, content: [{ type: 'text', text }] };
    return ctx.get('agents').get(session.id)?.followup(message);
  }

  const first = { prepend: true }; // or the web UI would keep every request to itself

  // An approval request lacks the call's arguments, so they are kept while the call is under way.
  ctx.on('tools/pre-execute', (call, next) => {
    if (call.agent?.session) turnOf(call.agent.session).calls.set(call.callId, call.arguments);
    return next();
  }, first);

  ctx.on('approval/request', (request, next) => {
    const session = request.agent?.session;
    return session ? race('permission', request, next, { arguments: turnOf(session).calls.get(request.callId) }) : next();
  }, first);

  ctx.on('user-questions/request', (request, next) => (request.agent?.session ? race('question', request, next) : next()), first);

  ctx.on('session/event', (session, event) => {
    try {
      observe(session, event);
    } catch {} // an event of a shape that we don't know
  });
}

// From the log, since a resumed session replays no events.
function firstMessage(session) {
  for (let seq = 0; seq < session.seq; seq++) {
    const { type, data } = session.eventAt(seq);
    if (type === 'user/message' && data.source.kind === 'user') return data.content.filter((block) => block.type === 'text');
  }
}
