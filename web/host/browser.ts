// The host in a browser, where files come through the C API and there is one thread.
import { hostCalling } from './calls.js';

const answers: Record<string, unknown> = {
  describeProcess: { system: 'browser', id: 1, program: '', cores: 1, maxThreads: 1, memory: 2 ** 32 },
  variable: '',
};

Object.assign(globalThis, { smeltHost: hostCalling((name) => (name in answers ? { value: answers[name] } : { code: 'ENOENT' })) });
