import * as z from 'zod';
import { grouped, type Text, text } from '../text.ts';

function expectedNumber({ minValue, maxValue, format }: z.ZodNumber): Text {
  const kind = format?.includes('int') ? text('a whole number', '整数') : text('a number', '数');
  const [least, most] = [minValue, maxValue].map((limit) => {
    if (limit === null || Math.abs(limit) >= Number.MAX_SAFE_INTEGER) return undefined;
    return Number.isInteger(limit) ? grouped(limit) : String(limit);
  });
  if (least && most) return text(`${kind.en} from ${least} to ${most}`, `${least} から ${most} までの${kind.ja}`);
  if (least) return text(`${kind.en}, ${least} or more`, `${least} 以上の${kind.ja}`);
  return most ? text(`${kind.en}, ${most} or less`, `${most} 以下の${kind.ja}`) : kind;
}

/** What a number, a switch or a choice takes, in words. The schema library's own are English, and for programmers. */
export function expectedBy(schema: unknown): Text | undefined {
  if (schema instanceof z.ZodDefault || schema instanceof z.ZodOptional) return expectedBy(schema.unwrap());
  if (schema instanceof z.ZodNumber) return expectedNumber(schema);
  if (schema instanceof z.ZodBoolean) return text('true or false', 'true か false');
  if (schema instanceof z.ZodEnum)
    return text(`one of ${schema.options.join(', ')}`, `${schema.options.join('、')} のいずれか`);
  return undefined;
}
