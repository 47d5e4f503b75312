title: Metropolis, Annealing, Tempering
author: the mcsupport contributors
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [.*, _build, benchmarks, build, instructor, live, mcsupport, tests, tools, "**.ipynb_checkpoints"]

execute:
  execute_notebooks: cache
  timeout: 600
  stderr_output: error

html:
  favicon: _static/favicon.svg

parse:
  myst_enable_extensions: [dollarmath]

sphinx:
  extra_extensions: [sphinx-mathjax-offline]
  local_extensions:
    tools.strict_build: .
    tools.captions: .
    tools.ledger: .
    tools.replicas: .
    tools.citations: .
    tools.glossary: .
    tools.pages: .
    tools.live: .
    tools.api: .
    tools.scripts: .
  config:
    autodoc_member_order: bysource
    autodoc_typehints: none
    html_context: {default_mode: auto}
    html_domain_indices: false
    napoleon_attr_annotations: false
    napoleon_custom_sections: [[Fields, params_style]]
    napoleon_use_rtype: false
    toc_object_entries: false
    html_theme_options:
      home_page_in_toc: true
      navbar_persistent: []
      use_download_button: false
      pygments_light_style: a11y-high-contrast-light
      pygments_dark_style: a11y-high-contrast-dark
      extra_footer: Text and figures are licensed under CC BY 4.0, and code under the MIT license.
    myst_heading_anchors: 3
    nb_ipywidgets_js: {}
    nb_execution_raise_on_error: true
    nb_execution_show_tb: true
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    # Figures and claims carry their data under MIME types of our own.
    suppress_warnings: [myst.domains, mystnb.unknown_mime_type]
