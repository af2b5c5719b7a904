_target_: strategies.generators.single_call.MapAndMakeUnified
shots: ${oc.select:dataset.suggests.shots,0}
missing: ${oc.select:dataset.suggests.missing,[none,'null',n/a]}
template: null  # a Jinja file of your own
