import fs from 'node:fs';
import path from 'node:path';
import validator from 'gltf-validator';

/** The codes of the Khronos validator's errors for a file. */
export async function validatorErrors(file) {
  const report = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)), {
    maxIssues: 0,
    externalResourceFunction: async (uri) => new Uint8Array(fs.readFileSync(path.join(path.dirname(file), decodeURIComponent(uri)))),
  });
  return [...new Set(report.issues.messages.filter((message) => message.severity === 0).map((message) => message.code))];
}
