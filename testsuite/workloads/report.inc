! Prints a hash of an array's bytes. For the part of a program after `contains`.
  subroutine report(label, x)
    character(*), intent(in) :: label
    real(8), intent(in) :: x(:)
    integer(1), allocatable :: bytes(:)
    integer(8) :: h, q
    allocate (bytes, source=transfer(x, [0_1]))
    h = 2166136261_8
    do q = 1, size(bytes)
      h = iand(ieor(h, iand(int(bytes(q), 8), 255_8)) * 16777619_8, 4294967295_8)
    end do
    print '(a, 1x, z8.8)', label, h
  end subroutine
