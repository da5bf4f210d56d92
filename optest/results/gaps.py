"""Why a kernel has no case, or an argument is never varied. Any other is a gap in the suite."""

_KERNELS = {
    "it exchanges data with other processes": """
        all_gather all_reduce all_to_all barrier broadcast c_concat c_scatter c_split
        c_softmax_with_cross_entropy c_softmax_with_multi_label_cross_entropy
        distributed_fused_lamb_init fetch_barrier global_gather global_scatter mp_allreduce_sum
        p_recv p_send partial_allgather partial_recv partial_send recv_v2 reduce reduce_scatter
        send_v2""",
    "the executor uses it to feed, fetch and move tensors": """
        data feed fetch fetch_v2 memcpy_d2h_multi_io onednn_to_paddle_layout shadow_feed
        shadow_feed_tensors shadow_output""",
    "it reads or writes a file": """
        decode_jpeg load load_combine load_combine_extended load_combine_vocab read_file save
        save_combine_tensor save_combine_vocab""",
    "it only prints, or stops the program": "assert check_memory_continue print_kernel",
    "its CPU kernel only raises an error": """
        batch_fc c_identity correlation cudnn_lstm fused_seqpool_cvm
        fused_softmax_mask_upper_triangle margin_cross_entropy rank_attention""",
    "no operator and no function has its name": """
        dequantize_linear_deprecated dropout_nd negative pow2_decay_with_linear_warmup
        quantize_linear_deprecated_infer quantize_linear_deprecated_train randint_with_seed range
        sequence_mask_scalar shape_broadcast""",
    "no document defines its result, so a reference could only copy the kernel": "pyramid_hash",
    "it takes strings or tensor arrays, which a case cannot state": """
        beam_search_decode faster_tokenizer""",
}
WHY_NO_CASE = {kernel: reason for reason, kernels in _KERNELS.items() for kernel in kernels.split()}

# A plain name holds for every operator. In `operator.argument`, either side may be a list with
# commas, which stands for all its pairs.
_ARGUMENTS = {
    "it only names something": "fn_name name check_numerics.op_type,var_name",
    "it chooses a place, which the run does": """
        device dst_place_type force_cpu pin_memory place place_type""",
    "it chooses a library of a GPU": "use_cudnn",
    "it is for training in several processes": """
        entry entry_config epmap height_sections is_distributed nranks remote_prefetch ring_id
        table_class table_names trainer_id class_center_sample.rank""",
    "it makes a gradient of selected rows, which no program can fetch": "is_sparse sparse",
    "it is for oneDNN's quantisation to int8 or bfloat16": """
        force_fp32_output mkldnn_data_type use_quantizer matmul.Scale_out,Scale_x,Scale_y
        fusion_lstm.Scale_data,Scale_weights,Shift_data
        fused_elementwise_add,fused_elementwise_div.scale_out,scale_x,scale_y
        fused_elementwise_mul,fused_elementwise_sub.scale_out,scale_x,scale_y""",
    "only oneDNN's kernel reads it, after a pass has fused an addition": """
        conv2d_transpose.Bias""",
    "the operator does not pass it to its kernel": """
        batch_norm.MomentumTensor depthwise_conv2d_transpose.Bias hard_swish.offset,scale,threshold
        lookup_table.slot randint.seed
        frobenius_norm,reduce_all,reduce_amax,reduce_amin,reduce_any.in_dtype,out_dtype
        reduce_max,reduce_mean,reduce_min,reduce_prod.in_dtype,out_dtype""",
    "the CPU kernel does not read it": """
        check_numerics.stack_height_limit graph_reindex.HashTable_Index,HashTable_Value
        graph_sample_neighbors.Perm_Buffer,flag_perm_buffer lookup_table.grad_inplace,is_test
        nearest_interp_v2.align_mode uniform_random_inplace.diag_num,diag_step,diag_val""",
    "the function is documented to ignore it": "api.dropout1d.inplace",
    "only one value is supported on the CPU": """
        fusion_seqconv_eltadd_relu,sequence_conv.contextStride fusion_seqpool_concat.axis
        fusion_seqpool_cvm_concat.axis,use_cvm lu.pivots npu_identity.format sparse_conv3d.groups
        unpool,unpool3d.data_format unpool.unpooling_type""",
    "another value selects the code of another operator, which has its own case": """
        bicubic_interp_v2,bilinear_interp,bilinear_interp_v2,linear_interp_v2.interp_method
        nearest_interp,nearest_interp_v2,trilinear_interp_v2.interp_method
        lp_pool2d.pooling_type""",
    "only the backward pass reads it": """
        cross_entropy2.XShape match_matrix_tensor.Tmp
        sparse_batch_norm.reserve_space,saved_mean,saved_variance""",
    "it only says whether the result wants a gradient": """
        requires_grad api.sparse_coo_tensor.stop_gradient""",
    "it says how a layer makes a parameter, which the case then replaces": """
        weight_attr api.GRU.bias_hh_attr,bias_ih_attr,weight_hh_attr,weight_ih_attr""",
    "it changes only the running statistics, which the case of batch_norm compares": """
        api.BatchNorm1D.momentum""",
    "it collects further arguments, which a case gives under other names": """
        api.atleast_1d,api.atleast_2d,api.atleast_3d.inputs
        api.conv_activation,api.conv_norm,api.conv_plus,api.conv_transposed_plus.attrs""",
    "it is for an input that has no memory yet, which a case cannot state": """
        coalesce_tensor.concated_ranks,concated_shapes shuffle_batch.startup_seed""",
    "with another value, it keeps what an output held before, which a case cannot state": """
        fake_channel_wise_quantize_abs_max.is_test share_buffer.share_dims_and_dtype""",
    "the kernel goes by the input's own layout, and a case can make only NCHW": """
        transfer_layout.dst_layout,src_layout""",
    "the stored values are a matrix, which is the same in both layouts": """
        sparse_batch_norm.data_layout""",
    "it only sets a flag of the process": "check_model_nan_inf.flag",
    "it only says where a report is written": "check_numerics.output_dir",
    "it only says when shapes are inferred": "ALL_KERNELS_MUST_COMPUTE_RUNTIME_SHAPE",
    "it counts only with FLAGS_inner_op_parallelism, and then divides the rows among threads": """
        min_row_size_to_use_multithread""",
}


def _pairs(entry: str) -> list[tuple[str, str]]:
    ops, _, names = entry.rpartition(".")
    return [(op, name) for op in ops.split(",") for name in names.split(",")]


# By operator and argument. The operator "" stands for all.
WHY_NOT_VARIED = {
    pair: reason
    for reason, entries in _ARGUMENTS.items()
    for entry in entries.split()
    for pair in _pairs(entry)
}
