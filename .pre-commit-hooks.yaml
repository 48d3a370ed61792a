- id: wyx
  name: wyx check
  description: Judge the project's imports against its specs. Needs wyx-client on PATH.
  entry: wyx-client check
  language: system
  pass_filenames: false
  always_run: true
