import { defineConfig } from 'vite';

// The worker loads smelt on demand, which needs a module worker.
export default defineConfig({ worker: { format: 'es' }, optimizeDeps: { include: ['smelt-assets/bytes'] } });
