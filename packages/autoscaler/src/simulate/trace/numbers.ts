import { parseDecimal } from '@tidegate/shared/settings/value-types';
import { badCell, type Column } from './column.ts';

export const DECIMAL_MARKS = ['point', 'comma'] as const;
export type DecimalMark = (typeof DECIMAL_MARKS)[number];

const GROUPED = {
  point: /^[+-]?[1-9]\d{0,2}([,'’\s]\d{3})+(\.\d*)?$/,
  comma: /^[+-]?[1-9]\d{0,2}([.'’\s]\d{3})+(,\d*)?$/,
};

export function parseNumber(text: string, mark: DecimalMark): number | undefined {
  if (mark === 'point') return parseDecimal(GROUPED.point.test(text) ? text.replace(/[^\d.-]/g, '') : text);
  const bare = GROUPED.comma.test(text) ? text.replace(/[^\d,-]/g, '') : text;
  return bare.includes('.') ? undefined : parseDecimal(bare.replace(',', '.'));
}

/**
 * A file has one decimal mark, shown by its first value that only one mark can read. Without such a value,
 * `1,234` is ambiguous. So is `1.234`, but only where `pointsMayGroup` and beside whole numbers.
 */
export function findDecimalMark(columns: readonly Column[], pointsMayGroup: boolean): DecimalMark {
  let doubt: { column: Column; row: number } | undefined;
  for (const column of columns) {
    const doubtsPoints = pointsMayGroup && column.cells.some((cell) => /^\d{1,3}$/.test(cell));
    for (const [row, cell] of column.cells.entries()) {
      const [byPoint, byComma] = DECIMAL_MARKS.map((mark) => parseNumber(cell, mark));
      if (byPoint === byComma) continue;
      if (byComma === undefined) return 'point';
      if (byPoint === undefined) return 'comma';
      if (doubtsPoints || cell.includes(',')) doubt ??= { column, row };
    }
  }
  if (!doubt) return 'point';
  const { column, row } = doubt;
  const [byPoint, byComma] = DECIMAL_MARKS.map((mark) => parseNumber(column.cells[row]!, mark));
  throw badCell(
    column,
    row,
    `which is ambiguous: add --decimal-mark point for ${byPoint}, or --decimal-mark comma for ${byComma}`,
  );
}
