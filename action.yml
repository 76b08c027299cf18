name: Publish to askbook
description: Upload a built book to an askbook stack, and fail unless it goes live.

inputs:
  folder:
    description: The built book, or its sources.
    default: build
  stack:
    description: The name of the stack.
    required: true
  region:
    description: The stack's AWS region.
    required: true
  role:
    description: "The stack's PublisherRoleArn output; the job needs `id-token: write`. Empty: use the job's own AWS credentials."
    default: ""
  book:
    description: "The book's id, if the stack has several. Empty: `default`."
    default: ""
  config:
    description: "The book's settings. Empty: askbook.toml at the top of the folder, if it is there."
    default: ""
  base-url:
    description: "The address of the book's site, for links. Empty: the stack's BaseUrl, or for a named book the last one given."
    default: ""
  force:
    description: Publish even if live text or answers would be lost.
    default: "false"
  reveal:
    description: Publish even if text that the live edition hides would be seen.
    default: "false"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false

    # Before the role is taken, so that nothing being installed can use it.
    - name: Install askbook
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/askbook"
        "$RUNNER_TEMP/askbook/bin/pip" install --quiet --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"

    - if: inputs.role != ''
      uses: aws-actions/configure-aws-credentials@v6
      with:
        role-to-assume: ${{ inputs.role }}
        aws-region: ${{ inputs.region }}

    - name: Publish
      shell: bash
      env:
        AWS_REGION: ${{ inputs.region }}
        FOLDER: ${{ inputs.folder }}
        STACK: ${{ inputs.stack }}
        BOOK: ${{ inputs.book }}
        CONFIG: ${{ inputs.config }}
        BASE_URL: ${{ inputs.base-url }}
        FORCE: ${{ inputs.force }}
        REVEAL: ${{ inputs.reveal }}
      run: |
        options=(--stack "$STACK")
        if [ -n "$BOOK" ]; then options+=(--book "$BOOK"); fi
        if [ -n "$CONFIG" ]; then options+=(--config "$CONFIG"); fi
        if [ -n "$BASE_URL" ]; then options+=(--base-url "$BASE_URL"); fi
        if [ "$FORCE" = true ]; then options+=(--force); fi
        if [ "$REVEAL" = true ]; then options+=(--reveal); fi
        "$RUNNER_TEMP/askbook/bin/askbook" publish "${options[@]}" -- "$FOLDER"
