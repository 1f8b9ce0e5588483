import assert from "node:assert/strict";
import { test } from "node:test";
import {
  inkOn,
  KIND_COLOURS,
  LESS_COLOUR,
  linear,
  MORE_COLOUR,
  mix,
  SURFACES,
  tinted,
} from "../../tools/viewer/src/ui/palette";

type Matrix = number[][];

// Machado, Oliveira and Fernandes's model at full severity, on linear RGB.
const VISIONS: Record<string, Matrix> = {
  normal: [
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
  ],
  protanopia: [
    [0.152286, 1.052583, -0.204868],
    [0.114503, 0.786281, 0.099216],
    [-0.003882, -0.048116, 1.051998],
  ],
  deuteranopia: [
    [0.367322, 0.860646, -0.227968],
    [0.280085, 0.672501, 0.047413],
    [-0.01182, 0.04294, 0.968881],
  ],
  tritanopia: [
    [1.255528, -0.076749, -0.178779],
    [-0.078411, 0.930809, 0.147602],
    [0.004733, 0.691367, 0.3039],
  ],
};
// To XYZ, as parts of the white point's.
const TO_XYZ: Matrix = [
  [0.4339, 0.3762, 0.1899],
  [0.2126, 0.7152, 0.0722],
  [0.0177, 0.1095, 0.8728],
];

/** In CIELAB, where about 2 is just noticeable. */
const LEAST_DISTANCE = 15;

function times(matrix: Matrix, vector: number[]): number[] {
  return matrix.map((row) =>
    Math.max(0, row[0] * vector[0] + row[1] * vector[1] + row[2] * vector[2]),
  );
}

function lab(colour: string, vision: Matrix): number[] {
  const [x, y, z] = times(TO_XYZ, times(vision, linear(colour))).map((value) =>
    value > 0.008856 ? Math.cbrt(value) : 7.787 * value + 16 / 116,
  );
  return [116 * y - 16, 500 * (x - y), 200 * (y - z)];
}

function assertApart(colours: string[]): void {
  const close: string[] = [];
  for (const [name, vision] of Object.entries(VISIONS)) {
    const seen = colours.map((colour) => lab(colour, vision));
    for (const [index, one] of seen.entries()) {
      for (const [other, two] of seen.slice(0, index).entries()) {
        const distance = Math.hypot(...one.map((value, axis) => value - two[axis]));
        if (distance < LEAST_DISTANCE)
          close.push(`${colours[other]} ${colours[index]} ${name} ${distance}`);
      }
    }
  }
  assert.deepEqual(close, []);
}

function contrast(...colours: [string, string]): number {
  const light = colours.map((colour) => times(TO_XYZ, linear(colour))[1] + 0.05);
  return Math.max(...light) / Math.min(...light);
}

test("the kinds of time stay apart under each kind of colour blindness", () =>
  assertApart(KIND_COLOURS));

test("so do more, less and unchanged, even at their palest", () => {
  for (const { quiet } of Object.values(SURFACES)) {
    assertApart([quiet, mix(quiet, MORE_COLOUR, 0.3), mix(quiet, LESS_COLOUR, 0.3)]);
  }
});

test("labels have a contrast of 4.3 to 1 or more on every box", () => {
  const fills = KIND_COLOURS.flatMap((colour) =>
    [1, 2, 3, 4, 5, 6].map((symbol) => tinted(colour, symbol)),
  );
  for (const fill of [...fills, SURFACES.light.quiet, SURFACES.dark.quiet]) {
    assert.ok(contrast(fill, inkOn(fill)) >= 4.3, fill);
  }
});
