name: Lanewise
description: Installs Lanewise, and can check a Vulkan or OpenCL program and upload the findings
inputs:
  package:
    description: The wheel or the .tar.gz to install, as a path, a pattern that matches one file, or an https address
    required: true
  check:
    description: A shell command to run under `lanewise check`. Without one, Lanewise is only installed.
    default: ''
  sizes:
    description: The subgroup sizes to check, separated by commas. The default is that of `lanewise check`.
    default: ''
  report:
    description: The file to write the findings to, as SARIF
    default: lanewise.sarif
  upload:
    description: Whether to upload the findings to code scanning, which needs the permission `security-events`
    default: 'true'
runs:
  using: composite
  # The inputs reach the shell only as variables, so that none of them is read as code by accident.
  steps:
    - name: Install Lanewise
      shell: bash
      env:
        PACKAGE: ${{ inputs.package }}
      run: '"$GITHUB_ACTION_PATH/scripts/install-on-runner" "$PACKAGE"'
    - name: Check the program
      id: check
      if: inputs.check != ''
      shell: bash
      env:
        CHECKED_COMMAND: ${{ inputs.check }}
        SIZES: ${{ inputs.sizes }}
        REPORT: ${{ inputs.report }}
      run: |
        rm -f -- "$REPORT"
        trap 'if [[ -f $REPORT ]]; then echo has-report=true >>"$GITHUB_OUTPUT"; fi' EXIT
        lanewise check ${SIZES:+"--sizes=$SIZES"} "--report=$REPORT" -- bash -eo pipefail -c "$CHECKED_COMMAND"
    - name: Upload the findings
      if: ${{ !cancelled() && inputs.upload == 'true' && steps.check.outputs.has-report == 'true' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ inputs.report }}
        category: lanewise
