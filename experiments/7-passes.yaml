# An ablation: each pass's worth, by leaving it out of -O2 wherever it occurs.
suite: native
programs: [{workload: c-programs}, everyday]
pipelines:
  O2: {}
  no map-loops: {without: map-loops}
  no expand: {without: expand}
  no narrow: {without: narrow}
  no inline: {without: inline}
  no promote: {without: promote}
  no devirtualize: {without: devirtualize}
  no unroll-short: {without: unroll-short}
  no scalars: {without: scalars}
  no paths: {without: paths}
  no copyprop: {without: copyprop}
  no notnil: {without: notnil}
  no fold: {without: fold}
  no cse: {without: cse}
  no ranges: {without: ranges}
  no combine: {without: combine}
  no dce: {without: dce}
  no licm: {without: licm}
  no version-loops: {without: version-loops}
  no align-fields: {without: align-fields}
  no rare-errors: {without: rare-errors}
  no select-early: {without: select-early}
  no exact-division: {without: exact-division}
  no bits: {without: bits}
  no borrow: {without: borrow}
  no move: {without: move}
  no select: {without: select}
measures: [native_instructions, differs]
timeout: 600
