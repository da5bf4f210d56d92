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

_ARGUMENTS = {
    "it only names something": "fn_name name",
    "it chooses a place, which the run does": "device force_cpu pin_memory place place_type",
    "it chooses a library of a GPU": "use_cudnn",
    "it is for training in several processes": """
        entry entry_config epmap height_sections is_distributed nranks remote_prefetch ring_id
        table_class table_names trainer_id""",
    "it makes a gradient of selected rows, which no program can fetch": "is_sparse sparse",
}
WHY_NOT_VARIED = {name: reason for reason, names in _ARGUMENTS.items() for name in names.split()}
