// What a4agent's plugins share: the link from one session to `a4agent hook`. Python decides everything.
// An exception or an unhandled rejection could take the engine down, so none may leave a plugin.
import { spawn } from 'node:child_process';

// An engine may load a project's .env into its own environment, so a hook gets only what it needs.
const PASSED_ON = new RegExp(
  '^(PATH|HOME|USERPROFILE|(LOCAL)?APPDATA|SYSTEMROOT|TEMP|TMPDIR|LANG|LC_.*|XDG_.*|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_.*'
    + '|(WAYLAND_)?DISPLAY|XAUTHORITY|DBUS_.*|WINDOWID|TERM|TERM_PROGRAM|__CFBundleIdentifier|TMUX.*|STY|SSH_.*'
    + '|WSL_.*|A4AGENT_TASK|(.*_)?(KEY|TOKEN|SECRET|PASSWORD|PAT)(_.*)?)$', // the last, so that it can mask their values
  'i',
);

// The same listener, but one that never throws or rejects.
export function guarded(listener) {
  return async (...given) => {
    try {
      await listener(...given);
    } catch {} // an event of a shape that we don't know
  };
}

export class Link {
  #config;
  #session;
  #isWorking = false;
  #latestNews;

  // `config` has the hook's `command` and `args`. `session` can `describe()` itself, `reply(text)` and `stop()`.
  constructor(config, session) {
    this.#config = config;
    this.#session = session;
  }

  // Resolves to the hook's result, or to undefined whatever goes wrong. Aborting `signal` ends the hook.
  ask(kind, fields, signal) {
    return this.#forward(kind, fields, { signal });
  }

  turnStarted(fields) {
    this.#isWorking = true;
    this.#tell('prompt', fields);
  }

  turnWentOn() {
    if (this.#isWorking) this.#tell('activity', {});
  }

  turnEnded(fields) {
    this.#isWorking = false;
    this.#tell('stop', fields);
  }

  // The hook may stay until the phone has text for the session, or stops it, or a later hook takes over.
  #tell = guarded(async (kind, fields) => {
    const news = this.#forward(kind, fields, { inBackground: true });
    this.#latestNews = news;
    const text = await news;
    if (!text) return;
    await this.#session.reply(text);
    if (this.#latestNews === news) this.turnWentOn(); // another must listen for the rest of the turn
  });

  async #forward(kind, fields, options) {
    try {
      const input = { ...this.#session.describe(), ...fields, happenedAt: Date.now() / 1000 };
      const output = JSON.parse(await this.#run(kind, JSON.stringify(input), options));
      if (output.stop) await this.#session.stop();
      return output.result;
    } catch {
      return undefined;
    }
  }

  #run(kind, input, { signal, inBackground }) {
    return new Promise((resolve, reject) => {
      const [program, ...words] = this.#config.command;
      const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name)));
      const options = { env, signal, stdio: ['pipe', 'pipe', 'ignore'], windowsHide: true };
      const child = spawn(program, [...words, kind, ...this.#config.args], options);
      let output = '';
      child.on('error', reject).on('close', () => resolve(output));
      child.stdout.setEncoding('utf8').on('data', (chunk) => (output += chunk)).on('error', reject);
      child.stdin.on('error', reject).end(input);
      if (inBackground) { // the engine may exit meanwhile
        child.unref();
        child.stdout.unref?.();
      }
    });
  }
}
