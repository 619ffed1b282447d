import fs from "node:fs";
import { orNothing, unlessMissing } from "../errors.ts";

/** Follows links. */
export const isFile = (file: string): boolean => orNothing(() => fs.statSync(file).isFile()) ?? false;

/** A folder that is missing holds nothing. */
export const namesIn = (folder: string): string[] => unlessMissing(() => fs.readdirSync(folder)) ?? [];

export const readIfThere = (file: string): Buffer | undefined => unlessMissing(() => fs.readFileSync(file));
