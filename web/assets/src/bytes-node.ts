export { runRequest as runOnBytes } from './request.js';
