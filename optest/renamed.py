"""The modern names of Paddle 3.3's legacy operators, for code that cannot ask Paddle."""

_PAIRS = """
arg_max:argmax arg_min:argmin bicubic_interp_v2:bicubic_interp
bilinear_interp:legacy_bilinear_interp bilinear_interp_v2:bilinear_interp
bilinear_tensor_product:bilinear brelu:hardtanh c_sync_calc_stream:sync_calc_stream crop:legacy_crop
crop_tensor:crop deformable_conv_v1:deformable_conv determinant:det diag_v2:diag elementwise_add:add
elementwise_div:divide elementwise_floordiv:floor_divide elementwise_fmax:fmax elementwise_fmin:fmin
elementwise_heaviside:heaviside elementwise_max:maximum elementwise_min:minimum
elementwise_mod:remainder elementwise_mul:multiply elementwise_sub:subtract expand:legacy_expand
expand_as_v2:expand_as expand_v2:expand fill_any:fill fill_any_like:full_like fill_constant:full
fill_constant_batch_size_like:full_batch_size_like flatten_contiguous_range:flatten
gaussian_random:gaussian generate_proposals:legacy_generate_proposals
generate_proposals_v2:generate_proposals graph_reindex:reindex_graph graph_send_recv:send_u_recv
graph_send_ue_recv:send_ue_recv graph_send_uv:send_uv grid_sampler:grid_sample
hard_shrink:hardshrink hard_sigmoid:hardsigmoid hard_swish:hardswish
hierarchical_sigmoid:hsigmoid_loss isfinite_v2:isfinite isinf_v2:isinf isnan_v2:isnan
linear_interp_v2:linear_interp lookup_table_v2:embedding matmul:legacy_matmul matmul_v2:matmul
mean:mean_all mul:matmul_with_flatten nearest_interp:legacy_nearest_interp
nearest_interp_v2:nearest_interp one_hot_v2:one_hot range:arange reduce_all:all reduce_amax:amax
reduce_amin:amin reduce_any:any reduce_max:max reduce_mean:mean reduce_min:min reduce_prod:prod
reduce_sum:sum reshape:legacy_reshape reshape2:reshape save_combine:save_combine_tensor size:numel
slogdeterminant:slogdet softmax_with_cross_entropy:cross_entropy_with_softmax squeeze2:squeeze
sum:add_n top_k:topk_v1 top_k_v2:topk transpose2:transpose trilinear_interp_v2:trilinear_interp
uniform_random:uniform uniform_random_inplace:uniform_inplace unsqueeze2:unsqueeze
where_index:nonzero yolov3_loss:yolo_loss
"""
RENAMED = dict(pair.split(":") for pair in _PAIRS.split())
