// A selection is null for everything, or one of:
//
//   {leaf}               the group that holds this leaf, on whichever level is shown
//   {leaf, cell}         those of its documents for which cell.holds(item), named by cell.title
//   {unit}, {region}     the documents on a unit, or on a set of units
//   {outliers}           those that fit badly
//   {original, similar}  a document and its most similar ones

export function selectedDocuments(level, selection, documents) {
  if (!selection) return documents;
  const { unit, region, outliers, similar, cell } = selection;
  if (similar) return similar;
  if (outliers) return documents.filter((item) => item.outlier);
  if (region) return documents.filter((item) => region.has(item.unit));
  if (unit !== undefined) return documents.filter((item) => item.unit === unit);
  return documents.filter((item) => level.groupOf(item) === level.groupOf(selection) && (!cell || cell.holds(item)));
}

/** To outline on the map. */
export function selectedUnits(level, selection) {
  const { leaf, unit, region, similar } = selection ?? {};
  if (similar) return new Set(similar.map((item) => item.unit).filter((u) => u >= 0));
  if (leaf !== undefined) return new Set(level.groupOf(selection).units);
  return region ?? new Set(unit === undefined ? [] : [unit]);
}
