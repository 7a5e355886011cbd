! Counters that are printed, and one that lives in a module.
module grid
  integer :: k
  real(8) :: a(37, 37), b(37, 37)
end module

subroutine sweep(n)
  use grid
  integer :: n, i, j
  real(8) :: t
  j = -1
  t = 0
  do i = 1, n
    do j = 1, n
      t = b(j, i) * 2
      a(i, j) = a(i, j) + t
    end do
  end do
  print *, i, j, t
  do i = 1, n
    do k = 1, n
      a(i, k) = a(i, k) * b(k, i)
    end do
  end do
  print *, k, sum(a)
end subroutine

program main
  use grid
  integer :: i
  b = reshape([(mod(i, 17), i = 1, size(b))], shape(b))
  do i = 0, 37, 37
    call sweep(i + command_argument_count())
  end do
end program
