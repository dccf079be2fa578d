millrace_layer(jobs)

file(GLOB report_assets CONFIGURE_DEPENDS report/page/*)
millrace_embed(millrace_jobs ${report_assets})
