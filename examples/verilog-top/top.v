// Watches a machine without end. While `teach` is high, it also learns that the machine's state is `label`.
module top (
  input  wire        clk, rst, pump, teach,
  input  wire [15:0] temperature, vibration,  // in the steps that ip/watch.md gives
  input  wire [1:0]  label,
  output reg  [1:0]  state                    // 0 healthy, 1 overheating, 2 worn, 3 "I don't know"
);
  wire [79:0] sample = {16'd0, vibration, temperature, 15'd0, pump, 15'd0, !pump};
  reg  [2:0]  word;
  wire        ready, answered;
  wire [31:0] answer;

  watch_axis core (
    .clk(clk), .rst(rst), .s_axis_tvalid(!rst), .s_axis_tready(ready),
    .s_axis_tdata(sample[16 * word +: 16]), .s_axis_tlast(word == 4),
    .s_axis_tuser({14'd0, label, 1'b0, teach}),
    .m_axis_tvalid(answered), .m_axis_tready(1'b1), .m_axis_tdata(answer), .m_axis_tlast()
  );
  always @(posedge clk) begin
    if (rst || ready) word <= rst || word == 4 ? 3'd0 : word + 3'd1;
    if (rst || answered) state <= rst ? 2'd3 : answer[1:0];
  end
endmodule
