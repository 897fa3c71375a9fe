// Shows `top` three pumps, and then teaches it that the hot one is in fact healthy.
module top_tb;
  reg clk = 0, rst = 1, teach = 0;
  reg [15:0] temperature = 0, vibration = 0;
  wire [1:0] state;

  top top (clk, rst, 1'b1, teach, temperature, vibration, 2'd0, state);
  always #1 clk = !clk;

  task show(input [15:0] degrees, input [15:0] thousandths, input integer answers);
    begin
      {temperature, vibration} <= {degrees, thousandths};
      repeat (answers) @(posedge top.answered);
      repeat (2) @(posedge clk);
      $display("%0d degrees, vibration %0d: state %0d", degrees, thousandths, state);
    end
  endtask

  initial begin
    @(posedge clk) rst <= 0;
    show(60, 1800, 3);
    show(60, 3600, 3);
    show(80, 1800, 3);
    teach <= 1;
    show(80, 1800, 40);
    $finish;
  end
endmodule
