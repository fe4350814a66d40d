// FLAGS: --legalize-multidim-array
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Cell { uint value; } cells[2][3];
layout(binding = 1) buffer Out { uint sum; };
void main()
{
    sum = cells[0][1].value + 3 * cells[1][0].value + 7 * cells[1][2].value;
}
