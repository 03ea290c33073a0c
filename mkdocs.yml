site_name: kernproof
site_dir: build/site
use_directory_urls: false
hooks: [ci/site_hooks.py]
theme:
  name: mkdocs
  highlightjs: false  # it would be fetched from another site
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - Home: README.md
  - Tutorial: tutorial.md
  - How-to:
      - Install and run: running.md
      - Choose the library: libraries.md
      - Test the build that you ship: your-build.md
      - Check a model: models.md
      - Run a model in your runtime: runtime.md
      - Estimate the time: timing.md
      - Work round a defect: workarounds.md
      - Work on a kernel library: maintainers.md
      - Fuzz, and write reproducers: fuzzing.md
      - Test your own kernels: own-kernels.md
      - Run on a board: boards.md
      - Read reports, and use CI: reports.md
      - Check a memory planner: scratch.md
  - Reference:
      - Commands and flags: commands.md
      - The exit status: status.md
      - The project file: project-file.md
      - Case files: case-files.md
      - Findings and detectors: failures.md
      - Known defects: known-defects.md
      - results.json: results.md
      - kernproof's own kernels: kernels.md
      - Zero points: zero-point.md
      - Glossary: glossary.md
  - Background:
      - The guided search: search.md
      - Known defects and baselines: baselines.md
      - Float kernels: floats.md
      - Oracles: oracles.md
      - Measured figures: measurements.md
      - How time is estimated: timing-method.md
      - Chips and probes: chips.md
      - Inside our kernels: kernel-notes.md
      - Architecture: architecture.md
  - Contributing: CONTRIBUTING.md
  - Changelog: CHANGELOG.md
