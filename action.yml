name: wyx check
description: Judge a project's imports by its rules and specs, with the programs of a release
inputs:
  since:
    description: Report only what is new since the merge base with this reference. It needs the history.
    default: ""
  fail-on:
    description: What fails the step, such as `medium` or `high,unjudged`
    default: high
  working-directory:
    description: A folder of the project
    default: .
  token:
    description: A token that can read wyx's releases
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        GH_REPO: ${{ github.action_repository }}
        GH_TOKEN: ${{ inputs.token }}
        WYX_SINCE: ${{ inputs.since }}
        WYX_FAIL_ON: ${{ inputs.fail-on }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action"
