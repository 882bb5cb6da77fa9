// a4agent's dsh plugin. It forwards events to `a4agent hook` and hands back the result.
import { randomUUID } from 'node:crypto';
import { Link, guarded } from '../link.mjs';

export const name = 'a4agent';

const HEADLESS = process.argv.some((word) => /^(--profile=)?headless$/.test(word));
const FIRST = { prepend: true }; // or the web UI would keep every request to itself

// What we know of one of dsh's sessions.
class Followed {
  calls = new Map(); // the arguments of this turn's calls, which an approval request lacks
  busySubagents = new Set();
  #agents;
  #session;
  #firstMessage;
  #name;
  #lastMessage;
  #wasStopped = false;

  constructor(ctx, config, session) {
    this.#agents = () => ctx.get('agents');
    this.#session = session;
    this.link = new Link(config, this);
    for (let seq = 0; seq < session.seq; seq++) this.#noteTitle(session.eventAt(seq)); // nothing is replayed
  }

  describe() {
    return {
      sessionHeader: this.#session.header,
      firstMessage: this.#firstMessage,
      name: this.#name,
      headless: HEADLESS,
      pid: process.pid,
      steerable: true,
    };
  }

  reply(text) {
    const message = { id: randomUUID(), role: 'user', source: { kind: 'user' }, content: [{ type: 'text', text }] };
    const agent = this.#agents().get(this.#session.id);
    return agent.status === 'running' ? agent.steer(message) : agent.followup(message);
  }

  stop() {
    this.#wasStopped = true;
    for (const id of [...this.busySubagents, this.#session.id]) {
      this.#agents().get(id)?.cancel({ kind: 'user' }, { keepInbox: true }); // as its own Stop button does
    }
  }

  observe(event) {
    const { type, data } = event;
    const hadTitle = Boolean(this.#firstMessage);
    this.#noteTitle(event);
    if (type === 'turn/start') {
      this.calls.clear();
      this.#lastMessage = undefined;
      if (!HEADLESS) this.link.turnStarted({ event });
    } else if (type === 'user/message' && data.source.kind === 'user') {
      this.#wasStopped = false;
      if (!hadTitle) this.link.turnWentOn();
    } else if (type === 'user/message' && data.source.kind === 'subagent-settled') {
      if (this.#wasStopped) setImmediate(guarded(() => this.stop())); // the end of a subagent has woken it
    } else if (type === 'assistant/message' && textOf(data.message).length) {
      this.#lastMessage = textOf(data.message);
    } else if (type === 'turn/end') {
      this.link.turnEnded({ event, lastMessage: this.#lastMessage, busySubagents: this.busySubagents.size });
    }
  }

  // Asks the hook and dsh's own UI at once. The first real answer wins, and the other side is withdrawn.
  async race(kind, request, next) {
    const { agent, signal: original, ...plain } = request;
    const decided = new AbortController();
    // The web UI closes its card when the signal that it finds on the request aborts.
    request.signal = original ? AbortSignal.any([original, decided.signal]) : decided.signal;
    const fields = { request: plain, arguments: this.calls.get(request.callId), lastMessage: this.#lastMessage };
    const phone = this.link.ask(kind, fields, request.signal);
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
      this.link.turnWentOn();
    }
  }

  #noteTitle({ type, data }) {
    if (type === 'user/message' && data.source.kind === 'user') this.#firstMessage ??= textOf(data);
    if (type === 'session/title' && data.source.kind === 'user') this.#name = data.title;
  }
}

export function apply(ctx, config) {
  const sessions = new WeakMap();

  // Undefined for a session that we can't make sense of, which is then left to dsh.
  function followed(session) {
    try {
      if (!sessions.has(session)) sessions.set(session, new Followed(ctx, config, session));
    } catch {}
    return sessions.get(session);
  }

  function observeSubagent({ id, header }, { type }) {
    if (type !== 'turn/start' && type !== 'turn/end') return;
    const siblings = followed(ctx.get('agents').get(header.parentSession).session).busySubagents;
    if (type === 'turn/start') siblings.add(id);
    else siblings.delete(id);
  }

  const alsoAskThePhone = (kind) => (request, next) => {
    const session = followed(request.agent?.session);
    return session ? session.race(kind, request, next) : next();
  };

  ctx.on('approval/request', alsoAskThePhone('permission'), FIRST);
  ctx.on('user-questions/request', alsoAskThePhone('question'), FIRST);

  ctx.on('tools/pre-execute', (call, next) => {
    followed(call.agent?.session)?.calls.set(call.callId, call.arguments);
    return next();
  }, FIRST);

  ctx.on('session/event', guarded((session, event) => {
    if (session.header.origin === 'subagent') observeSubagent(session, event);
    else followed(session).observe(event);
  }));
}

function textOf(message) {
  return message.content.filter((block) => block.type === 'text');
}
