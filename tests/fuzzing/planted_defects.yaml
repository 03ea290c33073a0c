- id: masked-few-columns
  title: Wrong on few columns
  kernels: planted_masked
  kind: mismatch
  when: columns < 12
  case: {kernel: planted_masked, columns: 1}
  cause: It was planted.
  releases: all

- id: reads-one-more
  title: Reads one byte too many
  kernels: planted_two_faults
  kind: over-read
  when: buffer == "input"
  case: {kernel: planted_two_faults}
  cause: It was planted.
  releases: all
